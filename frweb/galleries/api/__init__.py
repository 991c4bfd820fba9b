"""The API of galleries, their people and their enrolments."""
