"""The site behind `frweb view`: result folders in the viewer, with no database or account."""
