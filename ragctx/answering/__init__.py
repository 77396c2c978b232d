"""Quoted and generated answers, their citations, and when to give none."""
