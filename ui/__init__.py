"""How people and programs reach ragctx."""
