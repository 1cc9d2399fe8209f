"""The chat on the operator's own pages: sites, their visitors, and the routes that they reach."""
