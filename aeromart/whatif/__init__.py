"""`aeromart predict`: scores the open flights as if a file of changes were true."""
