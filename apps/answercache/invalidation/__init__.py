"""All the ways in which a user's entry goes out of service."""
