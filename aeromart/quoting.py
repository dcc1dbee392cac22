"""Quotes users' text for the SQL statements that accept no parameters, such as views and `attach`."""


def quote_literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
