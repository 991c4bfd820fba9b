"""The API of exhibits, of uploads in pieces, of faces and persons, and of videos."""
