"""Pools that read any table: numbers, categories, dates and gaps."""
