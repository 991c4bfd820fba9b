"""What every page shares: errors, paging, security policy, base templates and the result page."""
