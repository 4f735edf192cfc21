"""Proves with Z3 the assertions that `assert-facts` writes. It shares no code with the analyses that it checks.

A "swz derived" assertion must hold for every parameter, loaded value, thread and block that the launch allows. A proof
may use the "swz assumes" assertions that dominate it, and that the program has no undefined behaviour or poison: no
overflow under nsw or nuw, no division by zero, no shift past the width, and no loop step below one.
"""
