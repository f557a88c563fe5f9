"""Which classifier makes the fewest mistakes?"""
