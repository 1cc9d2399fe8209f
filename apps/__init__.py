from apps.compat import imports

imports.install()
