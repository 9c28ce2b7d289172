"""Tables, figures and rendered tracks."""
