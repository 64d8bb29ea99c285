"""For each method: what it needs of its dataset and sheet, its rules, and their files."""
