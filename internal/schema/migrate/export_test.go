package migrate

type Buffer = buffer
