"""What the module `leap` offers besides calipers. Import `leap`, and not this."""
