"""What every part shares: quantities, expressions, answers, problem files and artifact folders."""
