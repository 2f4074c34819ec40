"""What each single edit of a candidate average would make its cost, under each kind of metric.

A scorer is a named tuple of costs and two functions. ``lay_out(costs, members)`` prepares one list
of strings, and ``score(laid_out, candidate)`` gives the candidate's cost and the table of totals
that `mutations` describes.
"""
