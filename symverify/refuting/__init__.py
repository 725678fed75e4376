"""The search for counterexamples. Nothing here is trusted: the kernel evaluates what it finds.

draft    a model under construction, whose values are drawn when first asked for
repair   changes values until the hypotheses hold
refuter  restarts, climbs towards a violation of the claim, and simplifies the result
"""
