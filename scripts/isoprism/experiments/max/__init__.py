"""The simulation study of MAX (Deng et al. 2022, Tables 3 to 5)."""
