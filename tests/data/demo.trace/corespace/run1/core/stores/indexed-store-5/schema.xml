<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<schema name="process-info" topology="XRT64_CC32_R_TypeID"><column mnemonic="time" engineeringType="XRRecordedEventTimestampTypeID" topologyField="XRTraceRelativeTimestampFieldID"/><column mnemonic="pid" engineeringType="XRProcessIDTypeID"/><column mnemonic="process-name" engineeringType="XRPrototypeStringTypeID"/></schema>
