"""Operators: which moves lead on from this graph?"""
