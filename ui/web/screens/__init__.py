"""A module for each screen: what it shows, and the actions that its forms send."""
