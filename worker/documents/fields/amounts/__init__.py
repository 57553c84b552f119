"""Subtotal, tax and total, chosen together so that the arithmetic on the page holds."""
