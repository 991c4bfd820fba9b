"""Running a site: watching it, backing it up, checking it, and erasing from it."""
