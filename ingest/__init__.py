"""Files become sections, sections become passages, and passages go to the store."""
