"""Markdown and LaTeX to hypotheses and claims.

files       finding and opening documents
markup      the page: prose, formulas, headings, theorems and `sv:` comments
tokens      a formula's tokens, with macros expanded
displays    a formula's rows, reasons and embedded words
syntax      tokens to a tree, without knowing what any name means
scope       the names in force
elaborate   a tree to a typed term (`names`, `binders` and `relations` are its parts)
sentences   words and formulas grouped into sentences
phrases     quantifiers and properties, as prose states them
declare     what a hypothesis introduces
hypotheses  sentences that open with Let, Assume, ...
claims      meanings    notations and properties as terms; the SymPy face shares them
    sentences that conclude something
reader      sections, theorems and proofs
"""
