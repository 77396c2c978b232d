"""English and Chinese text: its sentences, its search terms and its word lists."""

from ragctx.text.decoding import decode
from ragctx.text.languages import Language, language_of, load_words, phrase_pattern
from ragctx.text.splitting import clip, sentences
from ragctx.text.vocabulary import concepts, letters, terms

__all__ = [
    "Language",
    "clip",
    "concepts",
    "decode",
    "language_of",
    "letters",
    "load_words",
    "phrase_pattern",
    "sentences",
    "terms",
]
