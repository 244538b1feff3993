"""For a class: a sheet of answers, and problems to practise on. All marking is check's."""
