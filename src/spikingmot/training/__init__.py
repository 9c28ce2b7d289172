"""Lightning modules and data modules."""
