"""The tier for models too small to call tools."""
