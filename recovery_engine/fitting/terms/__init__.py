"""What a fit minimises: a file for each `state.Term`."""
