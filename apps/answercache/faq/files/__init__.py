"""The FAQ as a file: reading one, planning and making its import, and exporting."""
