"""The solvers. They see indices and elements, never labels or SymPy."""
