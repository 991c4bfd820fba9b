"""What every app needs: errors, paging, locks, rate limits, security policy and base templates."""
