"""The measurements that the docs quote. Run each in a clone, on an idle machine."""
