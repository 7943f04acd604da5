"""The compiled engine: one statement of the rules, over records with named fields.

Read it in this order: `state`, `moves` (`legal` and `apply`), `effects`, `loop`.
"""
