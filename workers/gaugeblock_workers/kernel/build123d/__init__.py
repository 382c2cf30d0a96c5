"""What a branch of the builder adds to CadQuery, for programs in build123d. Nothing else imports it."""
