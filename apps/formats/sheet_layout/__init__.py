"""What a sheet says besides its values: merged and hidden cells, fonts, comments, drawings."""
