"""Exact linear systems, rational functions and real roots. Nothing here knows of MDPs."""
