"""The web server, its processes, and the services and folder that it stands on."""
