"""Local scores for searches: cached, threaded and within the limit on a family's size."""

from razorbn.scoring.scorer import Scorer, Scoring, family_score, listed_scores, toggle_scores

__all__ = ["Scorer", "Scoring", "family_score", "listed_scores", "toggle_scores"]
