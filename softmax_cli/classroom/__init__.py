"""For a class: homework, sheets, rosters and gradebooks. All marking is check's."""
