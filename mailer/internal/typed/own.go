package typed

// OwnMark opens the first line of the daemon's own mail. Nobody types a middle dot after that name.
const OwnMark = "mayi · "
