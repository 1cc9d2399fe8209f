"""The local entailment model: does one English text follow from another?"""
