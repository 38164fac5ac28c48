"""The integration with MkDocs, which adds the trees' pages to the files, navigation and theme of a site.

The "host" is the MkDocs site that uses the plugin. "Host pages" are the pages that its authors wrote themselves,
and a "mount" is one tree at its URL prefix in that site.
"""
