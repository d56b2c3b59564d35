"""Scores: how good is this child with these parents?"""
