"""The fastest other way to do each job."""
