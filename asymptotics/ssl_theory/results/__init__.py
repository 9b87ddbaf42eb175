"""What an answer is made of: score laws, decision rules, predictions and tables."""
