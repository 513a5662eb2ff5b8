"""A rule with its methods and what they have solved: answers, best play and sums."""
