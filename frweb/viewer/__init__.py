"""The pages that show a recovered face, whether it is a row in a case or a folder on disk."""
