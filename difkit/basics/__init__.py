"""What every floor uses: array types, argument checks, errors, wording and safe saving."""
