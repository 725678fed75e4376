"""The search for proofs. Nothing here is trusted: every move is a kernel inference.

    prover      the entry point: one claim, in the context of its hypotheses and earlier steps
    context     facts in force, the budget, and the calls into the kernel
    goals       takes a goal apart by its form, and hands each part to a method below
    signs       quick proofs that a polynomial is nonnegative, from bounds on its atoms
    simplify    rewrites atoms under the hypotheses (`equations` and `ranges` supply rules)
    instances   finds the instances of quantified facts that a goal calls for
    gather      collects the facts near a goal (`classes`, `summation` and `lemmas` add theirs)
    linear      writes a goal as a nonnegative combination of facts, products and squares
    tactics     case splits, induction and infima; `calculus` has the one-variable argument
    members     membership of sets; `properties` has convexity and the like
    conditioning  rewrites expectations; `information` proves what is measurable
    forms       instances of matrix equations and of the Loewner order
    explain     names the facts that a proof used

A method returns a theorem or raises `Stuck`. Work is counted in units, not seconds, so that a
verdict does not depend on the machine.
"""
