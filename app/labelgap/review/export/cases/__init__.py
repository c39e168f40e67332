"""Single cases: what a text says of the patient and the course, the line listing, and the E2B(R3) draft."""
