"""Which rows are held out together: groups, folds and samples of rows."""
